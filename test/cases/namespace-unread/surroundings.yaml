kind: Namespace
metadata: { name: shop }
unread: timeout
