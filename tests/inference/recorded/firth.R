# Mean bias reduction, which for this model is Firth's penalty: on separated classes, and on a table of counts.
library(brglm2)
write.csv(iris, "iris.csv", row.names = FALSE, quote = FALSE)
housing <- transform(MASS::housing, Sat = factor(Sat, ordered = FALSE))
record <- function(model) list(estimate = c(t(coef(model))), std_error = c(t(summary(model)$standard.errors)))
jsonlite::write_json(list(
  brglm2 = format(packageVersion("brglm2")),
  iris = record(brmultinom(Species ~ Sepal.Length + Sepal.Width, iris, type = "AS_mean", epsilon = 1e-10, maxit = 2000, slowit = 0.5)),
  housing = record(brmultinom(Sat ~ Infl + Type + Cont, housing, weights = Freq, type = "AS_mean", epsilon = 1e-10))
), "firth.json", digits = 10, auto_unbox = TRUE, pretty = TRUE)
