-- Made by RootPart. Bring the mesh file in with Studio's 3D Importer, select the imported model
-- (and the inserted .rbxm, if one came with this), and run this in the command bar.
-- It is one undo step, and safe to run again.

local History = game:GetService("ChangeHistoryService")
local Selection = game:GetService("Selection")
local KEY = "RootPartKey"

local selected, everything, taken = Selection:Get(), {}, {}
for _, top in selected do
	table.insert(everything, top)
	for _, descendant in top:GetDescendants() do
		table.insert(everything, descendant)
	end
end

local byKey, byName = {}, {}
for _, instance in everything do
	local key = instance:GetAttribute(KEY)
	if key then
		byKey[key] = instance
	else
		byName[instance.Name] = byName[instance.Name] or {}
		table.insert(byName[instance.Name], instance)
	end
end

local function take(names, fits)
	for _, name in names do
		for _, instance in byName[name] or {} do
			if not taken[instance] and fits(instance) then
				taken[instance] = true
				return instance
			end
		end
	end
	return nil
end

local function hasMesh(instance)
	return instance:IsA("MeshPart") and instance.MeshId ~= ""
end

-- Find every part before anything changes, so that a wrong selection costs nothing.
local parts, meshes, missing = {}, {}, {}
for index, row in PARTS do
	parts[index] = byKey[row.key]
	if row.mesh then
		meshes[index] = take({ row.mesh }, hasMesh)
	end
end
for index, row in PARTS do
	local function isSameClass(instance)
		return instance.ClassName == row.class and not (row.mesh and hasMesh(instance))
	end
	local function isSame(instance)
		return isSameClass(instance) and (instance.Size - Vector3.new(table.unpack(row.size))).Magnitude < 0.001
	end
	if not parts[index] then
		if row.mesh and not meshes[index] then
			meshes[index] = take({ row.name .. "_Geo", row.name }, hasMesh)
		end
		parts[index] = take({ row.name }, isSame) or take({ row.name }, isSameClass) or meshes[index]
	end
	if not parts[index] and row.root == index and row.class == "Part" then
		parts[index] = take({ "RootPart" }, isSameClass)
	end
	if row.needed and not (parts[index] and (meshes[index] or not row.mesh or hasMesh(parts[index]))) then
		table.insert(missing, row.name)
	end
end
if #missing > 0 then
	error("RootPart: select the imported model. No mesh was found for " .. table.concat(missing, ", "), 0)
end

-- The rig stays where it is. A mesh fresh from the importer has the file's axes, not its own.
local origin = CFrame.identity
for index, row in PARTS do
	local part = parts[index]
	if part and (row.skinned or row.mesh) then
		local isFresh = part == meshes[index] or row.skinned
		origin = part.CFrame * (if isFresh then CFrame.new(row.cframe.Position) else row.cframe):Inverse()
		if row.skinned or not isFresh then
			break
		end
	end
end

local function endsOf(joint)
	if joint:IsA("Constraint") then
		return joint.Attachment0 and joint.Attachment0.Parent, joint.Attachment1 and joint.Attachment1.Parent
	end
	return joint.Part0, joint.Part1
end

local function buildContainers()
	local containers, tops = {}, {}
	for index, row in CONTAINERS do
		local container = byKey[row.key] or take({ row.name }, function(instance)
			return instance.ClassName == row.class
		end)
		for _, top in selected do
			if not container and row.class == "Model" and top.ClassName == "Model" and not taken[top] and not top:GetAttribute(KEY) then
				container, taken[top] = top, true
			end
		end
		container = container or Instance.new(row.class)
		container.Name = row.name
		container:SetAttribute(KEY, row.key)
		container.Parent = containers[row.parent or 0] or container.Parent or workspace
		containers[index] = container
		if not row.parent then
			table.insert(tops, container)
		end
	end
	return containers, tops
end

local function buildParts(containers)
	for index, row in PARTS do
		local part = parts[index] or Instance.new(row.class)
		if meshes[index] and meshes[index] ~= part then
			part:ApplyMesh(meshes[index])
			meshes[index]:Destroy()
		end
		describePart(part, row)
		-- A skinned mesh must stay where its Bones expect it.
		if not row.skinned then
			local bones = {}
			for _, child in part:GetChildren() do
				if child:IsA("Bone") then
					bones[child] = part.CFrame * child.CFrame
				end
			end
			part.Size = Vector3.new(table.unpack(row.size))
			part.CFrame = origin * row.cframe
			for bone, place in bones do
				bone.CFrame = part.CFrame:Inverse() * place
			end
		end
		part:SetAttribute(KEY, row.key)
		local home = containers[row.container or 0]
		if not (home and part:IsDescendantOf(home)) then
			part.Parent = home or part.Parent or workspace
		end
		parts[index] = part
	end
end

-- A frame in a part as we know it, in that part as it is here.
local function within(index, cframe)
	local row = PARTS[index]
	return if row.skinned then parts[index].CFrame:Inverse() * origin * row.cframe * cframe else cframe
end

local function buildJoints(old)
	local held = {}
	for _, row in JOINTS do
		local part0, part1 = parts[row.part0], parts[row.part1]
		local joint
		for _, isExact in { true, false } do
			for _, candidate in old[part1] or {} do
				local fits = if isExact then (endsOf(candidate)) == part0 else candidate.Name:sub(-7) == "Motor6D"
				if not joint and not taken[candidate] and candidate.ClassName == row.class and fits then
					joint = candidate
				end
			end
		end
		joint = joint or Instance.new(row.class)
		taken[joint], held[part1] = true, true
		joint:SetAttribute(KEY, "joint")
		describeJoint(joint, row, part0, part1, within(row.part0, row.c0), within(row.part1, row.c1))
	end
	return held
end

local function buildRigs(containers)
	for index, row in CONTAINERS do
		local container = containers[index]
		if row.primary then
			container.PrimaryPart = parts[row.primary]
		end
		if row.grip then
			container[if container:IsA("Tool") then "Grip" else "AttachmentPoint"] = row.grip
		end
		if row.rig then
			local class = if row.rig == "Custom" then "AnimationController" else "Humanoid"
			local controller = container:FindFirstChildOfClass(class) or Instance.new(class)
			local rival = class == "Humanoid" and container:FindFirstChildOfClass("AnimationController")
			if rival then
				rival:Destroy()
			end
			if class == "Humanoid" then
				controller.RigType = Enum.HumanoidRigType[row.rig]
				controller.HipHeight = row.hipHeight
			end
			controller.Parent = container
			if not controller:FindFirstChildOfClass("Animator") then
				Instance.new("Animator").Parent = controller
			end
		end
	end
end

local function build()
	local ours, old, wasEnabled = {}, {}, {}
	for _, part in parts do
		ours[part] = true
	end
	-- Joints would drag their other parts along while the parts are being placed.
	for _, joint in everything do
		if joint:IsA("JointInstance") or joint:IsA("WeldConstraint") or joint:IsA("Constraint") then
			local part0, part1 = endsOf(joint)
			if part0 and part1 and (ours[part0] or ours[part1]) then
				old[part1] = old[part1] or {}
				table.insert(old[part1], joint)
				wasEnabled[joint], joint.Enabled = joint.Enabled, false
			end
		end
	end

	local containers, tops = buildContainers()
	buildParts(containers)
	for _, row in ATTACHMENTS do
		attachmentAt(parts[row.part], row.name, within(row.part, row.cframe))
	end
	local held = buildJoints(old)
	for joint, enabled in wasEnabled do
		if not taken[joint] then
			local part0, part1 = endsOf(joint)
			local isImporters = joint:IsA("Motor6D") and joint.Name:sub(-7) == "Motor6D"
			if joint:GetAttribute(KEY) or (isImporters and (held[part1] or part0 == part1)) then
				joint:Destroy()
			else
				if isImporters then
					-- The importer's RootPart holds the Bones, so it stays, but it must not be the root.
					joint.C0 = part0.CFrame:Inverse() * part1.CFrame * joint.C1
					part0.Massless = part0.Massless or not ours[part0]
				end
				joint.Enabled = enabled
			end
		end
	end
	buildRigs(containers)
	return tops
end

local recording = History:TryBeginRecording("RootPart")
local succeeded, result = pcall(build)
if recording then
	History:FinishRecording(recording, Enum.FinishRecordingOperation[if succeeded then "Commit" else "Cancel"])
else
	History:SetWaypoint("RootPart")
end
if not succeeded then
	error("RootPart: " .. tostring(result), 0)
end
Selection:Set(if #result > 0 then result else parts)

local differences = 0
for index, row in PARTS do
	local actual, expected = parts[index].AssemblyRootPart, parts[row.root]
	if actual ~= expected then
		differences += 1
		local found = if actual then actual.Name else "nothing, outside Workspace"
		warn(string.format("RootPart: the root of %s is %s, but %s was predicted", row.name, found, expected.Name))
	elseif row.root == index then
		print(string.format("RootPart: %s is a root, as predicted", row.name))
	end
end
if differences == 0 then
	print("RootPart: every AssemblyRootPart matches the prediction")
end
