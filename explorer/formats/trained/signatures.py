"""How files that come from training tools begin."""

ARCHITECTURE = (
    rb'(\xef\xbb\xbf)?\s*\{\s*"(class_name|module|backend|keras_version|registered_name|(build_|compile_)?config)"\s*:'
)
"""What Keras's model.to_json() gives."""

NOT_MODELS = {
    rb"version https://git-lfs": "this is a Git LFS pointer and not the model itself; fetch that with 'git lfs pull'",
    rb"\x1f\x8b|BZh[1-9]1AY|\xfd7zXZ|\x28\xb5\x2f\xfd": "the file is compressed with gzip or the like; unpack it first",
    rb"(?i)\s*<!doctype html": "this is a web page and not the model itself; download the raw file",
    rb"\x93NUMPY": "a .npy file holds one array; save all the layers' weights together with numpy.savez",
    rb".{4}TFL3": "TensorFlow Lite files are not supported; save the Keras model, or convert it to ONNX",
}
"""What people are left with in place of a model, and the way forward."""
