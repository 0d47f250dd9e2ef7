"""Groups of neurons that represent vectors, and connections that compute functions of them."""
