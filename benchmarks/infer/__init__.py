"""How often a job inferred from three samples is right on other pages: python -m benchmarks.infer"""
