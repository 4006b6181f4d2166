"""Research folders, DICOM and FHIR."""
