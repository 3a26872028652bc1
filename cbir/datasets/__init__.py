"""Read labelled sets as other tools write them: COCO, YOLO, Pascal VOC, LabelMe, or a folder for each class."""
