"""The weights of the digit readers that ship, and the command that trains them."""
