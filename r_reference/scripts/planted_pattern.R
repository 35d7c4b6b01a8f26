# Noise, with a step in the last five columns of some rows
set.seed(2024)
x <- matrix(rnorm(400), nrow = 40)
planted <- sample(40, 15)
x[planted, 6:10] <- x[planted, 6:10] + runif(15, 2, 4)
cat("planted rows:", sort(planted), "\n")

# The first pair of singular vectors finds it
z <- scale(x)
s <- svd(z)
cat("d:", round(s$d, 4), "\n")
cat("shares:", round(s$d^2 / sum(s$d^2), 4), "\n")
cat("v1:", round(s$v[, 1], 4), "\n")
cat("found rows:", sort(order(-s$u[, 1] * sign(s$v[10, 1]))[1:15]), "\n")

# Approximations of low rank
for (k in c(1, 2, 5))
  cat(k, round(norm(z - s$u[, 1:k] %*% (s$d[1:k] * t(s$v[, 1:k])), "F"), 4), "\n")
approximation <- s$u[, 1:2] %*% diag(s$d[1:2]) %*% t(s$v[, 1:2])
print(approximation[1:4, ])
