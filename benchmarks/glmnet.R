# Time glmnet's grouped multinomial lasso on the problem that lasso.py wrote to a folder, and save its weights there.
suppressMessages(library(glmnet))
path <- function(name) file.path(commandArgs(TRUE)[1], name)
numbers <- function(name) readBin(path(name), "double", file.size(path(name)) / 8)
y <- factor(numbers("y"))
X <- matrix(numbers("X"), length(y), byrow = TRUE)
l1s <- numbers("l1s")
seconds <- c()
while (length(seconds) < 5 && sum(seconds) < 1) {
  began <- Sys.time()
  fit <- glmnet(X, y, family = "multinomial", type.multinomial = "grouped", lambda = l1s)
  seconds <- c(seconds, as.numeric(Sys.time() - began, units = "secs"))
}
writeBin(min(seconds), path("seconds"))
writeBin(as.numeric(unlist(lapply(coef(fit), as.matrix))), path("thetas"))  # classes × penalties × (1 + features)
