-- Made by `rootpart probe`. Run it in Studio's command bar, in an empty place.
-- It builds each case in Workspace, prints the engine's answer beside RootPart's, and removes it.

local function numbers(...)
	local texts = {}
	for index, value in { ... } do
		texts[index] = string.format("%.3f", if math.abs(value) < 0.0005 then 0 else value)
	end
	return table.concat(texts, " ")
end

local function build(case, model)
	local parts, joints = {}, {}
	if case.file then
		for _, instance in game:GetService("SerializationService"):DeserializeInstancesAsync(buffer.fromstring(case.file)) do
			instance.Parent = model
		end
		for index, row in case.parts do
			parts[index] = model:FindFirstChild(row.name, true)
		end
		return parts, joints
	end
	for index, row in case.parts do
		local part = newPart(row.class)
		describePart(part, row)
		part.Size = Vector3.new(table.unpack(row.size))
		part.CFrame = row.cframe
		part.Parent = model
		parts[index] = part
	end
	for index, row in case.joints do
		joints[index] = Instance.new(row.class)
		joints[index].Parent = model
		describeJoint(joints[index], row, parts[row.part0], parts[row.part1], row.c0, row.c1)
	end
	return parts, joints
end

local function animate(model, outer, inner, cframe)
	local sequence = Instance.new("KeyframeSequence")
	-- StepAnimations is reported to skip a clip that has no length.
	for _, time in { 0, 1 } do
		local keyframe, top, pose = Instance.new("Keyframe"), Instance.new("Pose"), Instance.new("Pose")
		keyframe.Time, top.Name, top.Weight, pose.Name, pose.CFrame = time, outer, 0, inner, cframe
		pose.Parent, top.Parent, keyframe.Parent = top, keyframe, sequence
	end
	local controller, animator = Instance.new("AnimationController"), Instance.new("Animator")
	animator.Parent, controller.Parent = controller, model
	local animation = Instance.new("Animation")
	animation.AnimationId = game:GetService("KeyframeSequenceProvider"):RegisterKeyframeSequence(sequence)
	animator:LoadAnimation(animation):Play(0)
	task.wait(0.5)
	animator:StepAnimations(0.1)
end

local function offsetOf(parts)
	task.wait()
	local position = (parts[1].CFrame:Inverse() * parts[2].CFrame).Position
	return numbers(position.X, position.Y, position.Z)
end

local ASK = {}

function ASK.root(_, _, parts)
	return parts[1].AssemblyRootPart.Name
end

function ASK.shared(_, _, parts)
	return tostring(parts[1].AssemblyRootPart == parts[2].AssemblyRootPart)
end

function ASK.feature(_, model, parts)
	local feature, hole, motor = Instance.new("MotorFeature"), Instance.new("Hole"), Instance.new("VelocityMotor")
	feature.Parent, hole.Parent = parts[1], parts[2]
	motor.Hole, motor.Parent = hole, feature
	task.wait()
	return ASK.shared(nil, model, parts)
end

function ASK.inactive(_, _, _, joints)
	local names = {}
	for _, joint in joints do
		if not joint.Active then
			table.insert(names, joint.Name)
		end
	end
	return table.concat(names, ", ")
end

function ASK.mass(_, _, parts)
	return numbers(parts[1].AssemblyMass)
end

function ASK.torque(_, _, parts)
	local torque = parts[1]:AngularAccelerationToTorque(Vector3.new(1, 2, 3))
	return numbers(torque.X, torque.Y, torque.Z)
end

function ASK.animated(case, model, parts)
	animate(model, case.outer, case.inner, case.pose)
	return offsetOf(parts)
end

function ASK.angled(case, model, parts, joints)
	joints[1].CurrentAngle, joints[1].DesiredAngle = case.angle, case.angle
	return ASK.animated(case, model, parts)
end

local differences = 0
for _, case in CASES do
	local model = Instance.new("Model")
	model.Parent = workspace
	local succeeded, answer = pcall(function()
		local parts, joints = build(case, model)
		task.wait()
		return ASK[case.ask](case, model, parts, joints)
	end)
	model:Destroy()
	local verdict = if not succeeded then "NOT RUN" elseif answer == case.ours then "same" else "DIFFERENT"
	differences += if verdict == "same" then 0 else 1
	print(string.format("%-9s %s  Engine: %s  RootPart: %s", verdict, case.question, tostring(answer), case.ours))
end
print(string.format("%d of %d cases differ or did not run", differences, #CASES))
