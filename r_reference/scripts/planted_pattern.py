import numpy as np

from rsvd_compat import matrix, reconstruct, rnorm, runif, sample, scale, set_seed, svd

# Noise, with a step in the last five columns of some rows
set_seed(2024)
x = matrix(rnorm(400), nrow=40)
planted = sample(40, 15)
x[planted - 1, 5:] += runif(15, 2, 4)[:, None]
print("planted rows:", *np.sort(planted))

# The first pair of singular vectors finds it
z = scale(x)
s = svd(z)
print("d:", *s.d.round(4))
print("shares:", *(s.d**2 / np.sum(s.d**2)).round(4))
print("v1:", *s.v[:, 0].round(4))
print("found rows:", *np.sort(np.argsort(-s.u[:, 0] * np.sign(s.v[9, 0]))[:15] + 1))

# Approximations of low rank
for k in 1, 2, 5:
    print(k, np.linalg.norm(z - reconstruct(s, k)).round(4))
approximation = reconstruct(s, 2)
print(approximation[:4])
