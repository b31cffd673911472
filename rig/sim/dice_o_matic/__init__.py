"""The Dice-O-Matic as a motor, a chain and a slotted disc."""
