# A stratified, clustered and weighted survey, in which 745 rows lack HI_CHOL and still count in the design.
suppressMessages(library(survey))
data(nhanes)
nhanes$WTMEC2YR <- round(nhanes$WTMEC2YR, 2)
write.csv(nhanes, gzfile("nhanes.csv.gz"), row.names = FALSE, na = "")
nhanes <- transform(nhanes, race = factor(race), RIAGENDR = factor(RIAGENDR), known = !is.na(HI_CHOL))
designs <- list(
  whole = svydesign(~SDMVPSU, strata = ~SDMVSTRA, weights = ~WTMEC2YR, nest = TRUE, data = nhanes),
  strata = svydesign(~1, strata = ~SDMVSTRA, weights = ~WTMEC2YR, data = nhanes),
  weights = svydesign(~1, weights = ~WTMEC2YR, data = nhanes)
)
binary <- lapply(designs, function(design) {
  model <- svyglm(HI_CHOL ~ race + agecat + RIAGENDR, design, family = quasibinomial, epsilon = 1e-14)
  wald <- regTermTest(model, ~race, df = Inf)
  list(estimate = unname(coef(model)), std_error = unname(SE(model)), df = degf(design), race_chi2 = c(wald$chisq))
})

# survey has no multinomial model, so nnet fits it and survey gives the variance of its influence functions' total.
known <- subset(nhanes, known)
known$w <- known$WTMEC2YR / mean(known$WTMEC2YR)
model <- nnet::multinom(race ~ agecat + HI_CHOL, known, weights = w, reltol = 1e-15, maxit = 1000, Hess = TRUE, trace = FALSE)
X <- model.matrix(~ agecat + HI_CHOL, known)
influence <- matrix(0, nrow(nhanes), length(coef(model)))
influence[nhanes$known, ] <- do.call(cbind, lapply(2:4, function(k) residuals(model)[, k] * X)) %*% vcov(model)
total <- svytotal(influence / mean(known$WTMEC2YR), designs$whole)
multinomial <- list(estimate = c(t(coef(model))), std_error = unname(SE(total)))

plain <- glm(HI_CHOL ~ race + agecat + RIAGENDR, binomial, nhanes, epsilon = 1e-14)
sandwiches <- list(
  cluster = unname(sqrt(diag(sandwich::vcovCL(plain, ~SDMVSTRA, type = "HC0")))),
  robust = unname(sqrt(diag(sandwich::vcovCL(plain, type = "HC0"))))
)
jsonlite::write_json(list(
  survey = format(packageVersion("survey")), sandwich = format(packageVersion("sandwich")),
  binary = binary, multinomial = multinomial, sandwiches = sandwiches
), "nhanes.json", digits = 10, auto_unbox = TRUE, pretty = TRUE)
