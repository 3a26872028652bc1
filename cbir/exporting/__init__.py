"""Let the data out: as COCO JSON or Parquet, and as copies of files."""
