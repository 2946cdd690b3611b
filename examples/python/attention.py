"""Attention scores from one einsum. PyTorch, CuPy and JAX arrays work alike."""

import numpy as np
import tensorc

random = np.random.default_rng(0)
tokens = random.standard_normal((2, 16, 64))
to_query, to_key = random.standard_normal((2, 64, 4, 8))

expression = "bsd,dhk,bte,ehk->bhst"
operands = tokens, to_query, tokens, to_key

path, info = tensorc.einsum_path(expression, *operands)
print(path, info, sep="\n")

scores = tensorc.einsum(expression, *operands)
np.testing.assert_allclose(scores, np.einsum(expression, *operands, optimize=True))
print(f"the result, of shape {scores.shape}, agrees with NumPy")
