review:
