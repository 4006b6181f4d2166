"""Send visits to the centre and take its verdicts, over the network or by USB stick."""
