- id: rootpart
  name: rootpart check
  description: Find wrong roots and broken joints in Roblox models and places
  entry: rootpart check
  language: python
  files: (?i)\.rbx[lm]x?$
  require_serial: true
- id: rootpart-blender
  name: rootpart check (Blender files)
  description: The same for .blend, FBX and glTF files. It installs Blender, and needs Python 3.11 or 3.13
  entry: rootpart check
  language: python
  additional_dependencies: [".[blender]"]
  files: (?i)\.(blend|fbx|glb|gltf)$
  require_serial: true
