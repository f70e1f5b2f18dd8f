"""True facts that papers use without proof. Each module has a dict `FACTS` of theorems, by name."""
