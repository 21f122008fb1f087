-- Made by RootPart. Bring the mesh file in with Studio's 3D Importer, select the imported model
-- (and any model that you had brought from Studio to Blender), and run this in the command bar.
-- It is one undo step, and safe to run again.

-- Find every part before anything changes, so that a wrong selection costs nothing.
local function findOriginals(withNewMesh)
	for index, row in PARTS do
		if row.imported and not parts[index] and (row.mesh ~= nil) == withNewMesh then
			parts[index] = take(row.name, function(instance)
				return instance:IsA("BasePart") and instance.ClassName == row.class
			end, row.size) or take(row.name, function(instance)
				return instance:IsA("BasePart") and (withNewMesh or not hasMesh(instance))
			end, row.size)
		end
	end
end
findMeshes("_Geo")
findOriginals(false)
findMeshes("")
findOriginals(true)
requireMeshes()
insist("select the model that you had brought to Blender. No mesh was found", function(index, row)
	return row.kept and not (parts[index] and parts[index].ClassName == row.class)
end)

-- The rig stays where it is, or else takes the imported model's origin for Blender's.
local function findOrigin()
	for _, isRoot in { true, false } do
		for index, row in PARTS do
			if parts[index] and (row.root == index) == isRoot then
				return parts[index].CFrame * row.cframe:Inverse()
			end
		end
	end
	for index, row in PARTS do
		if meshes[index] then
			return meshes[index].CFrame * CFrame.new(Vector3.new(table.unpack(row.filedAt))):Inverse()
		end
	end
	return CFrame.identity
end
local origin = findOrigin()

local function endsOf(joint)
	if joint:IsA("Constraint") then
		return joint.Attachment0 and joint.Attachment0.Parent, joint.Attachment1 and joint.Attachment1.Parent
	end
	return joint.Part0, joint.Part1
end

local function buildContainers()
	local containers, tops = {}, {}
	for index, row in CONTAINERS do
		local container = byKey[row.key] or row.imported and take(row.name, function(instance)
			return instance.ClassName == row.class
		end)
		container = container or Instance.new(row.class)
		container.Name = row.name
		container:SetAttribute(KEY, row.key)
		container.Parent = containers[row.parent or 0] or container.Parent or workspace
		-- The Animator multiplies a clip's translations by this. The parts get their sizes afterwards.
		if container:IsA("Model") and math.abs(container:GetScale() / row.scale - 1) > 1e-6 then
			container:ScaleTo(row.scale)
		end
		containers[index] = container
		if not row.parent then
			table.insert(tops, container)
		end
	end
	return containers, tops
end

-- No instance can change its class, so a new one takes over its place and its children.
local function successor(old, class)
	local part = newPart(class)
	if old then
		part.Parent, part.CustomPhysicalProperties = old.Parent, old.CustomPhysicalProperties
		for _, child in old:GetChildren() do
			child.Parent = part
		end
		discard(old)
	end
	return part
end

local function buildParts(containers)
	for index, row in PARTS do
		local part = parts[index]
		if not part or part.ClassName ~= row.class then
			part = successor(part, row.class)
		end
		describePart(part, row)
		part.Size = Vector3.new(table.unpack(row.size))
		part.CFrame = origin * row.cframe
		part:SetAttribute(KEY, row.key)
		local home = containers[row.container or 0]
		if not (home and part:IsDescendantOf(home)) then
			part.Parent = home or part.Parent or workspace
		end
		parts[index] = part
	end
end

-- `old` lists the joints that were there, by the number of their Part1.
local function buildJoints(old)
	for _, row in JOINTS do
		local joint
		for _, candidate in old[row.part1] or {} do
			if not joint and not taken[candidate.joint] and candidate.part0 == row.part0 then
				joint = candidate.joint.ClassName == row.class and candidate.joint
			end
		end
		joint = joint or Instance.new(row.class)
		taken[joint] = true
		joint:SetAttribute(KEY, "joint")
		describeJoint(joint, row, parts[row.part0], parts[row.part1], row.c0, row.c1)
	end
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
				discard(rival)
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
	local numbers, old, wasEnabled = {}, {}, {}
	for index, part in parts do
		numbers[part] = index
	end
	-- Joints would drag their other parts along while the parts are being placed.
	for _, joint in everything do
		if isJoint(joint) and wasEnabled[joint] == nil then
			local part0, part1 = endsOf(joint)
			local first, second = numbers[part0 or false], numbers[part1 or false]
			if first and second then
				old[second] = old[second] or {}
				table.insert(old[second], { joint = joint, part0 = first })
			end
			if first or second then
				wasEnabled[joint], joint.Enabled = joint.Enabled, false
			end
		end
	end

	local containers, tops = buildContainers()
	buildParts(containers)
	for _, row in ATTACHMENTS do
		attachmentAt(parts[row.part], row.name, row.cframe)
	end
	buildJoints(old)
	for joint, enabled in wasEnabled do
		if not taken[joint] and joint:GetAttribute(KEY) == "joint" then
			discard(joint)
		elseif not taken[joint] then
			joint.Enabled = enabled
		end
	end
	buildRigs(containers)
	fill()
	Selection:Set(if #tops > 0 then tops else parts)
end

asOneStep(build)
report()
