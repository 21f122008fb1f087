local function newPart(class)
	local part = Instance.new(class)
	part.TopSurface = Enum.SurfaceType.Smooth
	part.BottomSurface = Enum.SurfaceType.Smooth
	return part
end

local function describePart(part, row)
	part.Name = row.name
	if row.shape then
		part.Shape = Enum.PartType[row.shape]
	end
	for name, value in row.properties do
		part[name] = value
	end
	part.Color = Color3.fromRGB(table.unpack(row.color))
	local now = part.CurrentPhysicalProperties
	if not row.density then
		part.CustomPhysicalProperties = nil
	elseif math.abs(now.Density - row.density) > 1e-6 * row.density then
		part.CustomPhysicalProperties =
			PhysicalProperties.new(row.density, now.Friction, now.Elasticity, now.FrictionWeight, now.ElasticityWeight)
	end
end

local function attachmentAt(part, name, cframe)
	for _, child in part:GetChildren() do
		if child:IsA("Attachment") and child.Name == name then
			child.CFrame = cframe
			return child
		end
	end
	local attachment = Instance.new("Attachment")
	attachment.Name = name
	attachment.CFrame = cframe
	attachment.Parent = part
	return attachment
end

-- The parts must stand where they belong: a WeldConstraint takes its offset from them.
local function describeJoint(joint, row, part0, part1, c0, c1)
	joint.Name = row.name
	if row.form == "attachments" then
		joint.Attachment0 = attachmentAt(part0, row.attachment0 or row.name .. "Attachment0", c0)
		joint.Attachment1 = attachmentAt(part1, row.attachment1 or row.name .. "Attachment1", c1)
	else
		if row.form == "frames" then
			joint.C0 = c0
			joint.C1 = c1
		end
		joint.Part0 = part0
		joint.Part1 = part1
	end
	if row.kinematic ~= nil then
		joint.IsKinematic = row.kinematic
	end
	joint.Enabled = row.enabled
	joint.Parent = joint.Parent or if row.home == row.part0 then part0 else part1
end
