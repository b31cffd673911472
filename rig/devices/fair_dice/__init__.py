"""Fair dice of any shape: their catalogue, their meshes and their rolls."""
