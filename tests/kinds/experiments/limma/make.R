# Simulates values.csv and samples.csv, and writes limma's statistics for each design to expected.csv.
# Run it in this folder with `Rscript make.R`. The stored files are from limma 3.54.
library(limma)
set.seed(1)
sheet <- data.frame(
  sample = sprintf("s%02d", 1:16),
  two = rep(c("a", "b"), each = 8),
  three = rep(c("x", "y", "z"), length.out = 16),
  stage = rep(c("x", "y", "z"), c(8, 4, 4)),
  pair = rep(paste0("p", 1:8), 2),
  subject = rep(paste0("m", 1:8), each = 2),
  time = rep(c("early", "late"), 8),
  batch = c(rep("u", 6), rep("v", 4), rep("u", 2), rep("v", 4)),
  age = round(c(rnorm(8, 40, 8), rnorm(8, 50, 8)))
)
rows <- 80
spread <- sqrt(0.1 * 5 / rchisq(rows, 5))
effect <- function(column) outer(rnorm(rows, 0, 0.5), column)
values <- 8 + matrix(rnorm(rows * 16), rows) * spread +
  effect(sheet$two == "b") * (1:rows %% 4 == 0) + 0.3 * effect(sheet$batch == "v") + effect(sheet$age / 60)
values <- round(values, 3)
for (row in 1:30) values[row, sample(16, 1 + row %% 3)] <- NA
dimnames(values) <- list(sprintf("g%02d", 1:rows), sheet$sample)

expected <- data.frame(id = rownames(values))
add <- function(name, formula, term, data = values, samples = sheet) {
  fit <- eBayes(lmFit(data, model.matrix(formula, samples)))
  expected[[paste0(name, ":change")]] <<- signif(fit$coefficients[, term], 6)
  expected[[paste0(name, ":t")]] <<- signif(fit$t[, term], 6)
}
add("groups", ~two, "twob")
add("paired", ~ pair + two, "twob")
add("batch", ~ batch + two, "twob")
add("adjust", ~ age + batch + two, "twob")
add("contrast", ~ relevel(factor(three), "y") + age, 3)
add("slope", ~ batch + age, "age")
add("interaction", ~ two * time, "twob:timelate")
add("within_subjects", ~ subject + time + I((two == "b") * (time == "late")), 10)
add("repeated", ~two, "twob", avearrays(values, sheet$subject), sheet[!duplicated(sheet$subject), ])

# Each pair in turn has its own reference level, because contrasts.fit is only approximate for rows with gaps.
for (sides in list(c("x", "y"), c("z", "x"), c("y", "z"))) {
  model <- model.matrix(~ batch + relevel(factor(stage), sides[2]), sheet)
  own <- topTable(eBayes(lmFit(values, model)), which(endsWith(colnames(model), paste0(")", sides[1]))), Inf, sort.by = "none")
  expected[[sprintf("log2_change:%s-%s", sides[1], sides[2])]] <- signif(own$logFC, 6)
  expected[[sprintf("q_value:%s-%s", sides[1], sides[2])]] <- signif(own$adj.P.Val, 6)
}

write.csv(data.frame(id = rownames(values), values), "values.csv", row.names = FALSE, quote = FALSE, na = "")
write.csv(sheet, "samples.csv", row.names = FALSE, quote = FALSE)
write.csv(expected, "expected.csv", row.names = FALSE, quote = FALSE, na = "")
