"""Python's operators on a `DataNode`."""


class NodeOperators:
    """The operators are built on nodes, so these methods import them late."""
