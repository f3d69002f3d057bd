"""The numbers behind the Explain page, one module for each section. The model's maths all comes from softmax_core."""
