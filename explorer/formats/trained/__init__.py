"""Networks saved by training tools: Keras, Larq and QKeras; ONNX and QONNX; and weights alone.

A reader replays its file on a `Signal`, which stands for a tensor that depends on the input. Whatever lies
between two matrix products is thus one function per unit. `steps` accepts that function if it is a staircase,
and each step becomes a neuron. `layering` sorts the neurons into layers, and `heads` reads the last one as the label.
"""
