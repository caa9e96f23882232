//! Turns a model's name or folder into verified local ONNX files.
