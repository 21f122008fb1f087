-- Made by RootPart. Insert the Roblox file that came with this, and bring its mesh file in with
-- Studio's 3D Importer. Select both, and run this in the command bar.
-- It is one undo step, and safe to run again.

insist("select the model that was exported with this script. No part was found", function(index)
	return not parts[index]
end)
findMeshes("_Geo")
findMeshes("")
requireMeshes()
asOneStep(fill)
report()
