"""Parenting each part as the forest says, with nothing moved: part > [spacer] > [pivot] > child.

`passes.plan_hierarchy` describes the result as a `wanted.WantedHierarchy`, and changes nothing.
`write.write_hierarchy` carries that out, and decides nothing.
"""
