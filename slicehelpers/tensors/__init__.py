"""Arrays only: the estimator, completion, the convex benchmark, generators and bounds."""
