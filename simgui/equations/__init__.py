"""Models typed in Brian2's notation. Text is parsed and checked, and never executed.

`syntax` reads text into statements, `checking` turns them into `terms` with `units`, `methods` integrate those, and
`codegen` writes kernels from terms alone. The package knows nothing of models or of the engine.
"""
