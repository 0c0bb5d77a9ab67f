"""What the channels share that show a card as a message with buttons, and take answers from its presses."""
