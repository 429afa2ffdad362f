"""The two model calls: their context, their load receipts, and the wire formats that carry them."""
