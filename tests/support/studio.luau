-- A small stand-in for Studio: an instance tree, CFrames, and rigid joints that drag their parts.
-- DECLARED says which properties each class has; setting any other is an error, as in the engine.

output, history = {}, {}
function print(text)
	table.insert(output, text)
end
warn = print
task = { wait = function() end }

local vectors = {}
function vectors.__index(v, key)
	return if key == "Magnitude" then math.sqrt(v.X ^ 2 + v.Y ^ 2 + v.Z ^ 2) else nil
end
Vector3 = {}
function Vector3.new(x, y, z)
	return setmetatable({ X = x, Y = y, Z = z }, vectors)
end
function vectors.__sub(a, b)
	return Vector3.new(a.X - b.X, a.Y - b.Y, a.Z - b.Z)
end

local frames = {}
CFrame = {}
function CFrame.new(x, ...)
	local numbers = if type(x) == "table" then { x.X, x.Y, x.Z, 1, 0, 0, 0, 1, 0, 0, 0, 1 } else { x, ... }
	assert(#numbers == 12)
	return setmetatable(numbers, frames)
end
function frames.__mul(a, b)
	local product = {}
	for row = 0, 2 do
		local x, y, z = a[4 + 3 * row], a[5 + 3 * row], a[6 + 3 * row]
		product[1 + row] = a[1 + row] + x * b[1] + y * b[2] + z * b[3]
		for column = 0, 2 do
			product[4 + 3 * row + column] = x * b[4 + column] + y * b[7 + column] + z * b[10 + column]
		end
	end
	return setmetatable(product, frames)
end
function frames.__index(c, key)
	if key == "Position" then
		return Vector3.new(c[1], c[2], c[3])
	end
	assert(key == "Inverse", key)
	return function()
		local turn = CFrame.new(0, 0, 0, c[4], c[7], c[10], c[5], c[8], c[11], c[6], c[9], c[12])
		return turn * CFrame.new(Vector3.new(-c[1], -c[2], -c[3]))
	end
end
CFrame.identity = CFrame.new(Vector3.new(0, 0, 0))

Color3 = { fromRGB = table.pack }
PhysicalProperties = {
	new = function(density, friction, elasticity, frictionWeight, elasticityWeight)
		local own = { Density = density, Friction = friction, Elasticity = elasticity }
		own.FrictionWeight, own.ElasticityWeight = frictionWeight or 1, elasticityWeight or 1
		return own
	end,
}
Enum = setmetatable({}, {
	__index = function(_, enum)
		return setmetatable({}, {
			__index = function(_, item)
				return assert(ENUMS[enum][item] and item, item)
			end,
		})
	end,
})

local methods, instances = {}, {}
function instances.__index(self, key)
	if key == "AssemblyRootPart" then
		return rootOf(self)
	elseif key == "CurrentPhysicalProperties" then
		return self.own.CustomPhysicalProperties or PhysicalProperties.new(0.7, 0.3, 0.5)
	end
	assert(methods[key] or DECLARED[self.ClassName][key], `{key} is not a member of {self.ClassName}`)
	return methods[key] or self.own[key]
end
function instances.__newindex(self, key, value)
	assert(DECLARED[self.ClassName][key] == "write", `cannot set {self.ClassName}.{key}`)
	if key == "Parent" then
		local before = self.own.Parent
		if before then
			table.remove(before.children, table.find(before.children, self))
		end
		if value then
			table.insert(value.children, self)
		end
	elseif key == "CFrame" and self:IsA("BasePart") then
		local motion = value * self.CFrame:Inverse()
		for _, other in assemblyOf(self) do
			other.own.CFrame = motion * other.CFrame
		end
	end
	self.own[key] = value
end

Instance = {}
function Instance.new(class)
	assert(DECLARED[class], class)
	local own = { Name = class, CFrame = CFrame.identity, C0 = CFrame.identity, C1 = CFrame.identity }
	own.Enabled, own.MeshId, own.Size, own.Massless = true, "", Vector3.new(4, 1.2, 2), false
	return setmetatable({ ClassName = class, own = own, children = {}, attributes = {} }, instances)
end
function methods.IsA(self, class)
	return DECLARED[self.ClassName]["is " .. class] ~= nil
end
function methods.GetChildren(self)
	return table.clone(self.children)
end
function methods.GetDescendants(self)
	local found = {}
	for _, child in self.children do
		table.insert(found, child)
		for _, descendant in child:GetDescendants() do
			table.insert(found, descendant)
		end
	end
	return found
end
function methods.IsDescendantOf(self, other)
	return table.find(other:GetDescendants(), self) ~= nil
end
function methods.FindFirstChildOfClass(self, class)
	for _, child in self.children do
		if child.ClassName == class then
			return child
		end
	end
	return nil
end
function methods.FindFirstChild(self, name)
	for _, child in self.children do
		if child.Name == name then
			return child
		end
	end
	return nil
end
function methods.GetAttribute(self, name)
	return self.attributes[name]
end
function methods.SetAttribute(self, name, value)
	self.attributes[name] = value
end
function methods.Destroy(self)
	self.Parent = nil
end
function methods.GetScale(self)
	assert(self:IsA("Model"))
	return self.own.scale or 1
end
-- Sizes and the scales of nested Models follow. Places are left, since the scripts set them all.
function methods.ScaleTo(self, scale)
	local factor = scale / self:GetScale()
	for _, other in self:GetDescendants() do
		if other:IsA("Model") then
			other.own.scale = other:GetScale() * factor
		elseif other:IsA("BasePart") then
			other.own.Size = Vector3.new(other.Size.X * factor, other.Size.Y * factor, other.Size.Z * factor)
		end
	end
	self.own.scale = scale
end
function methods.ApplyMesh(self, other)
	self.own.MeshId, self.own.TextureID = other.MeshId, other.TextureID
end
workspace = Instance.new("Workspace")

function assemblyOf(part)
	local found = { part }
	for _, member in found do
		for _, joint in workspace:GetDescendants() do
			if (joint:IsA("JointInstance") or joint:IsA("WeldConstraint")) and joint.Enabled then
				local other = if joint.Part0 == member then joint.Part1 elseif joint.Part1 == member then joint.Part0 else nil
				if other and not table.find(found, other) then
					table.insert(found, other)
				end
			end
		end
	end
	return found
end

function rootOf(part)
	local best, bar = nil, -math.huge
	for _, member in assemblyOf(part) do
		local size = member.Size
		local area = size.X * size.Y * size.Z / math.min(size.X, size.Y, size.Z)
		local score = area * (if member.Name == "HumanoidRootPart" then 10 else 1)
			+ 1e12 * (if member.own.Anchored then 1 else 0)
			+ 1e6 * (member.own.RootPriority or 0)
			- (if member.Massless then 1e9 else 0)
		if score > bar then
			best, bar = member, score
		end
	end
	return best
end

selection = {}
local services = {
	Selection = {
		Get = function()
			return selection
		end,
		Set = function(_, instances)
			selection = instances
		end,
	},
	ChangeHistoryService = {
		TryBeginRecording = function()
			return "recording"
		end,
		FinishRecording = function(_, _, operation)
			table.insert(history, operation)
		end,
	},
}
game = {
	GetService = function(_, name)
		return assert(services[name], `{name} is not in the stand-in`)
	end,
}

function add(class, parent, properties)
	local instance = Instance.new(class)
	for key, value in properties do
		instance.own[key] = value
	end
	instance.Parent = parent
	return instance
end

-- One line of tab-separated fields for each instance.
function dump()
	local lines = {}
	for _, instance in workspace:GetDescendants() do
		local own = instance.own
		local ends = if own.Part0 then `{own.Part0.Name}>{own.Part1.Name}` else own.MeshId
		local frame = if own.Part0 and instance:IsA("JointInstance")
			then (own.Part0.CFrame * own.C0):Inverse() * own.Part1.CFrame * own.C1
			else own.CFrame
		table.insert(lines, table.concat({ instance.ClassName, own.Name, own.Parent.Name, ends, table.concat(frame, " ") }, "\t"))
	end
	return table.concat(lines, "\0")
end
