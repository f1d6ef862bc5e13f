"""What the owner sees and changes on a screen: projects, their memory, and other spaces."""
