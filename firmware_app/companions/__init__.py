"""Optional measurements: tear proteins, OCT and perimetry."""
