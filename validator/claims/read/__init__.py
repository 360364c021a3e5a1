"""One module for each kind of claim. Each yields `Statement`s by form alone, and computes no verdict."""
