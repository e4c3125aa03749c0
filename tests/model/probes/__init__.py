"""What is asked after each step, to compare Toolcrib with the reference."""
