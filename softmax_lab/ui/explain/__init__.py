"""The Explain page: each formula, with the numbers of the visitor's own model beside it."""
