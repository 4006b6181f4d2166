"""How fast this device is. Everything runs in throwaway homes."""
