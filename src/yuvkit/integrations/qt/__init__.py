"""`VideoWidget`, and the surfaces that it lends to the back ends."""
