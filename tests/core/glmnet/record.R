# Records glmnet's grouped multinomial lasso on small generated tables. Run it in this folder: Rscript record.R
library(glmnet)
set.seed(1)
record <- function(rows, columns, classes, alpha, weighted) {
  X <- round(matrix(rnorm(rows * columns), rows) * rep(runif(columns, 0.5, 2), each = rows) + 1, 2)
  logits <- X[, 1:4] %*% matrix(rnorm(4 * classes), 4) - log(-log(matrix(runif(rows * classes), rows)))
  y <- max.col(scale(logits, scale = FALSE))
  weights <- if (weighted) sample(3, rows, replace = TRUE) else rep(1, rows)
  run <- function(...) glmnet(X, y, "multinomial", weights, alpha = alpha, type.multinomial = "grouped",
                              standardize = FALSE, thresh = 1e-15, maxit = 1e7, ...)
  lambdas <- run(nlambda = 3, lambda.min.ratio = 0.5)$lambda[1] * c(1, 0.5, 0.2, 0.05)
  theta <- lapply(coef(run(lambda = lambdas)), function(class) unname(as.matrix(class)))
  list(X = X, y = y - 1, weights = weights, alpha = alpha, lambdas = lambdas, theta = unname(theta))
}
records <- list(two = record(40, 8, 2, 1, FALSE), wide = record(36, 45, 3, 1, FALSE), elastic = record(60, 8, 4, 0.5, TRUE))
jsonlite::write_json(records, "recorded.json", digits = 10, auto_unbox = TRUE)
