"""Networks, their training and their synthetic maps. Arrays in, arrays out."""
