"""Networks saved by training tools: Keras and Larq, ONNX and QONNX.

A reader replays its file on a `Signal`, which stands for a tensor that depends on the input. Whatever lies
between two matrix products is thus one function per unit. `steps` accepts that function as a neuron if it
is a two-valued step, and `heads` reads the last one as the label.
"""
