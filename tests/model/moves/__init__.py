"""The changes that a step can make. Each picks its details, asks a door, and then updates the reference."""
