"""What views are written with. It needs `onnx`, so only the build imports it; at run time there are only graphs."""
