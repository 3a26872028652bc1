"""The pretrained models: get their weights, build their graphs, and run them."""
