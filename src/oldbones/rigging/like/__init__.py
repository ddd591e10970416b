"""Putting a model that was exported from an original, and then edited, back on that original's skeleton.

Only joint names and the places of joints are trusted, since an editor may turn their frames and drop the clips.
`matching` pairs the joints, `placing` finds the pose in which the two skeletons lie on each other, and `transfer`
carries the vertices across in it. No vertex is compared with the original's, so the mesh may be edited freely.
"""
