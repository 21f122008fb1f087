local History = game:GetService("ChangeHistoryService")
local Selection = game:GetService("Selection")
local KEY = "RootPartKey"

local everything, byKey, byName, taken = {}, {}, {}, {}
for _, top in Selection:Get() do
	table.insert(everything, top)
	for _, descendant in top:GetDescendants() do
		table.insert(everything, descendant)
	end
end
for _, instance in everything do
	local key = instance:GetAttribute(KEY)
	if key then
		byKey[key] = instance
	end
	byName[instance.Name] = byName[instance.Name] or {}
	table.insert(byName[instance.Name], instance)
end

local parts, meshes = {}, {}
for index, row in PARTS do
	parts[index] = byKey[row.key]
	taken[parts[index] or false] = true
end

-- Of the instances of that name that fit, the first, or the part that is nearest to a size.
local function take(name, fits, size)
	local best, least = nil, math.huge
	for _, instance in byName[name] or {} do
		if not taken[instance] and fits(instance) then
			local apart = if size then (instance.Size - Vector3.new(table.unpack(size))).Magnitude else 0
			if apart < least - 0.001 then
				best, least = instance, apart
			end
		end
	end
	taken[best or false] = true
	return best
end

local function hasMesh(instance)
	return instance ~= nil and instance:IsA("MeshPart") and instance.MeshId ~= ""
end

local function isFreshMesh(instance)
	return hasMesh(instance) and not instance:GetAttribute(KEY)
end

-- The importer keeps the _Geo of a name for some kinds of rig, and drops it for others.
local function findMeshes(ending)
	for index, row in PARTS do
		if row.mesh and not meshes[index] then
			meshes[index] = take(row.mesh .. ending, isFreshMesh, row.size)
		end
	end
end

local function insist(advice, isMissing)
	local names = {}
	for index, row in PARTS do
		if isMissing(index, row) then
			table.insert(names, row.name)
		end
	end
	if #names > 0 then
		error(`RootPart: {advice} for {table.concat(names, ", ")}`, 0)
	end
end

local function requireMeshes()
	insist("select the imported model. No mesh was found", function(index, row)
		return row.mesh and not meshes[index] and not (hasMesh(parts[index]) and byKey[row.key])
	end)
end

-- Destroy would lock the instance's Parent, and so defeat Undo.
local function discard(instance)
	instance.Parent = nil
end

local function isJoint(instance)
	return instance:IsA("JointInstance") or instance:IsA("WeldConstraint") or instance:IsA("Constraint")
end

local function modelAround(instance)
	repeat
		instance = instance.Parent
	until not instance or (instance:IsA("Model") and instance ~= workspace)
	return instance
end

-- The models that the importer made, innermost first.
local function importedModels()
	local models, isKnown = {}, {}
	for _, group in { parts, meshes } do
		for _, part in group do
			local model = modelAround(part)
			while model and not isKnown[model] do
				isKnown[model] = true
				if group == meshes then
					table.insert(models, model)
				end
				model = modelAround(model)
			end
		end
	end
	return models
end

-- ApplyMesh copies the mesh and its TextureID, but not DoubleSided and no children.
local function dress(part, mesh)
	local size = part.Size
	part:ApplyMesh(mesh)
	part.Size, part.DoubleSided = size, mesh.DoubleSided
	for _, child in mesh:GetChildren() do
		if not isJoint(child) and not child:IsA("Bone") then
			local isAttachment = child:IsA("Attachment")
			local own = if isAttachment then part:FindFirstChild(child.Name) else part:FindFirstChildOfClass(child.ClassName)
			if own and not isAttachment then
				discard(own)
			end
			if not (own and isAttachment) then
				child.Parent = part
			end
		end
	end
end

-- A part for a skeleton's Bones, like the importer's. It weighs nothing, and cannot be the root.
local function newHolder(row, cframe)
	local holder = Instance.new("Part")
	holder.Name, holder.CFrame, holder.Size = "RootPart", cframe, Vector3.new(0.1, 0.1, 0.1)
	holder.Transparency, holder.Massless, holder.RootPriority = 1, true, -127
	holder.CanCollide, holder.CanTouch, holder.CanQuery = false, false, false
	holder:SetAttribute(KEY, row.key)
	holder.Parent = parts[row.joined[1]].Parent
	return holder
end

local function joinTo(holder, row)
	for _, index in row.joined do
		local part, motor = parts[index], Instance.new("Motor6D")
		motor.Name, motor.C0 = part.Name .. "Motor6D", holder.CFrame:Inverse() * part.CFrame
		motor.Part0, motor.Part1 = holder, part
		motor:SetAttribute(KEY, `{row.key} motor {index}`)
		motor.Parent = part
	end
end

local function ensureController(model)
	local controller = model:FindFirstChildOfClass("Humanoid") or model:FindFirstChildOfClass("AnimationController")
	controller = controller or Instance.new("AnimationController")
	controller.Parent = model
	if not controller:FindFirstChildOfClass("Animator") then
		Instance.new("Animator").Parent = controller
	end
end

-- Two skeletons may use the same names, so a top Bone goes to the one that has it in that place.
local function bonesBySkeleton(models)
	local found, isSeen = {}, {}
	for _, model in models do
		for _, bone in model:GetDescendants() do
			if bone:IsA("Bone") and bone.Parent:IsA("BasePart") and not isSeen[bone] then
				local best, least = nil, math.huge
				for _, row in SKELETONS do
					for _, known in if meshes[row.mesh] then row.bones else {} do
						if known.name == bone.Name then
							local place = meshes[row.mesh].CFrame:Inverse() * bone.Parent.CFrame * bone.CFrame
							local apart = (place.Position - Vector3.new(table.unpack(known.position))).Magnitude
							if apart < least then
								best, least = row, apart
							end
						end
					end
				end
				isSeen[bone] = true
				if best then
					found[best] = found[best] or {}
					table.insert(found[best], bone)
				end
			end
		end
	end
	return found
end

local complaints = {}

local function moveBones(row, bones)
	for key, instance in byKey do
		if key:sub(1, #row.key) == row.key then
			discard(instance)
		end
	end
	local shift = parts[row.mesh].CFrame * meshes[row.mesh].CFrame:Inverse()
	local holder = parts[row.holder or 0] or newHolder(row, shift * bones[1].Parent.CFrame)
	for _, bone in bones do
		if not holder:FindFirstChild(bone.Name) then
			bone.CFrame = holder.CFrame:Inverse() * shift * bone.Parent.CFrame * bone.CFrame
			bone:SetAttribute(KEY, `{row.key} bone {bone.Name}`)
			bone.Parent = holder
		end
	end
	joinTo(holder, row)
	local model, imported = modelAround(holder), modelAround(meshes[row.mesh])
	if model then
		ensureController(model)
		local poses = imported and imported:FindFirstChild("InitialPoses")
		if poses and not model:FindFirstChild(poses.Name) then
			poses.Parent = model
		end
	end
end

local function isSpent(model)
	for _, part in model:GetDescendants() do
		local isImportersRoot = part.Name == "RootPart" or part.Name == "HumanoidRootPart"
		if part:IsA("BasePart") and not isImportersRoot then
			return false
		end
	end
	return true
end

-- Give each part all that the importer made of its mesh, and clear away the rest.
local function fill()
	local models = importedModels()
	local bones = bonesBySkeleton(models)
	for _, row in SKELETONS do
		if bones[row] then
			moveBones(row, bones[row])
		elseif meshes[row.mesh] and not row.holder then
			table.insert(complaints, `{PARTS[row.mesh].name} has no Bones. Import the file as a rig`)
		end
	end
	for index, mesh in meshes do
		dress(parts[index], mesh)
		discard(mesh)
	end
	for _, model in models do
		if isSpent(model) then
			discard(model)
		end
	end
end

local function report()
	for index, row in PARTS do
		local actual, expected = parts[index].AssemblyRootPart, parts[row.root]
		if actual ~= expected then
			local found = if actual then actual.Name else "nothing, outside Workspace"
			table.insert(complaints, `the root of {row.name} is {found}, but {expected.Name} was predicted`)
		elseif row.root == index then
			print(`RootPart: {row.name} is a root, as predicted`)
		end
	end
	for _, complaint in complaints do
		warn(`RootPart: {complaint}`)
	end
	if #complaints == 0 then
		print("RootPart: every AssemblyRootPart matches the prediction")
	end
end

local function asOneStep(work)
	local recording = History:TryBeginRecording("RootPart")
	local succeeded, cause = pcall(work)
	if recording then
		History:FinishRecording(recording, Enum.FinishRecordingOperation[if succeeded then "Commit" else "Cancel"])
	else
		History:SetWaypoint("RootPart")
	end
	if not succeeded then
		error(`RootPart: {cause}`, 0)
	end
end
