# A table of counts: frequency weights, an interaction and its likelihood-ratio test.
library(nnet)
housing <- MASS::housing
write.csv(housing, "housing.csv", row.names = FALSE, quote = FALSE)
fit <- function(terms) multinom(terms, housing, weights = Freq, reltol = 1e-15, maxit = 1000, Hess = TRUE, trace = FALSE)
record <- function(model) list(
  estimate = c(t(coef(model))), std_error = c(t(summary(model)$standard.errors)),
  log_likelihood = c(logLik(model)), aic = AIC(model)
)
main <- fit(Sat ~ Infl + Type + Cont)
crossed <- fit(Sat ~ Infl + Type + Cont + Type:Infl)
jsonlite::write_json(list(
  nnet = format(packageVersion("nnet")), main = record(main),
  crossed = c(record(crossed), terms = list(colnames(coef(crossed))), statistic = deviance(main) - deviance(crossed))
), "housing.json", digits = 10, auto_unbox = TRUE, pretty = TRUE)
