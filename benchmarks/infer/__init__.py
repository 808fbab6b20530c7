"""How often a job inferred from three samples is right elsewhere: python -m benchmarks.infer"""
