name: Segmentation report
description: Divide a portfolio into segments, describe them, and check them.
