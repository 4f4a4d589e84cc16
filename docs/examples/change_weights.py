"""Prunes a model's smallest weights, as an example of changing them outside Tanto.

tanto export builtin -o model.safetensors --precision fp32
python change_weights.py model.safetensors pruned.safetensors
tanto eval pairs.jsonl --model model.safetensors --model pruned.safetensors
"""

import sys

import numpy as np
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

source, target = sys.argv[1:]
with safe_open(source, "numpy") as file:
    metadata = file.metadata()  # the configuration and the vocabulary
tensors = load_file(source)

for values in tensors.values():
    values[np.abs(values) < 0.01] = 0

# Without this, Tanto would take the file for a damaged one.
metadata["sha256"] = "none"
save_file(tensors, target, metadata)
