<!-- The readers' properties. This is XML, and not Python with ParaView's decorators, because
     ParaView 5.11.0 on Python 3.11, as in Debian 12, cannot load a plugin of that kind. -->
<ServerManagerConfiguration>
  <ProxyGroup name="slabvox_bases">
    <SourceProxy name="Reader">
      <OutputPort name="Mesh" index="0"/>
      <OutputPort name="Blocks" index="1"/>
      <DoubleVectorProperty name="VoxelSize" command="set_voxel_size"
                            number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>In metres. 0 takes a size that suits the scan's sensor, or the map's own.
          A map is resampled: to between a quarter of its size and, at the default truncation, twice
          it.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="WeightThreshold" command="set_weight_threshold"
                         number_of_elements="1" default_values="1">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>Mesh only voxels with this weight, which is usually the number of frames
          that saw them. Raise it to remove noise.</Documentation>
      </IntVectorProperty>
      <StringVectorProperty name="Device" command="set_device" number_of_elements="1"
                            default_values="auto" panel_visibility="advanced">
        <Documentation>auto, cpu, cuda or cuda:N.</Documentation>
      </StringVectorProperty>
    </SourceProxy>
  </ProxyGroup>

  <ProxyGroup name="sources">
    <SourceProxy name="SlabvoxMapReader" label="Slabvox Map Reader"
                 class="slabvox_paraview.MapReader" si_class="vtkSIPythonSourceProxy"
                 base_proxygroup="slabvox_bases" base_proxyname="Reader">
      <Documentation short_help="Reads a Slabvox map or an Open3D voxel block grid."/>
      <StringVectorProperty name="FileName" command="set_file_name" number_of_elements="1"
                            panel_visibility="never">
        <FileListDomain name="files"/>
      </StringVectorProperty>
      <Hints>
        <ReaderFactory extensions="svx npz" file_description="Slabvox Maps and Open3D Grids"/>
        <Representation view="RenderView" port="0" type="SlabvoxMeshRepresentation"/>
        <RepresentationType view="RenderView" port="1" type="Wireframe"/>
        <View type="None" port="1"/>
      </Hints>
    </SourceProxy>

    <SourceProxy name="SlabvoxScanReader" label="Slabvox Scan Reader"
                 class="slabvox_paraview.ScanReader" si_class="vtkSIPythonSourceProxy"
                 base_proxygroup="slabvox_bases" base_proxyname="Reader">
      <Documentation short_help="Fuses a folder of depth images or point clouds."/>
      <StringVectorProperty name="FileName" command="set_file_name" number_of_elements="1"
                            panel_visibility="never">
        <FileListDomain name="files"/>
      </StringVectorProperty>
      <DoubleVectorProperty name="MaxDepth" command="set_max_depth"
                            number_of_elements="1" default_values="0">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>In metres: use nothing farther from the sensor. 0 takes a range that suits
          it.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="FrameStep" command="set_frame_step"
                         number_of_elements="1" default_values="1">
        <IntRangeDomain name="range" min="1"/>
        <Documentation>Fuse one frame in this many.</Documentation>
      </IntVectorProperty>
      <DoubleVectorProperty name="Truncation" command="set_truncation" number_of_elements="1"
                            default_values="4" panel_visibility="advanced">
        <DoubleRangeDomain name="range" min="1" max="32"/>
        <Documentation>In voxels: half the thickness of the band around a surface.</Documentation>
      </DoubleVectorProperty>
      <DoubleVectorProperty name="Intrinsics" command="set_intrinsics" number_of_elements="4"
                            default_values="0 0 0 0" panel_visibility="advanced">
        <Documentation>fx, fy, cx and cy in pixels. All 0 takes the scan's own.</Documentation>
      </DoubleVectorProperty>
      <StringVectorProperty name="Poses" command="set_poses" number_of_elements="1"
                            default_values="" panel_visibility="advanced">
        <Documentation>The name of a trajectory file, or of a folder of pose files, in place of
          the scan's own.</Documentation>
      </StringVectorProperty>
      <DoubleVectorProperty name="DepthScale" command="set_depth_scale" number_of_elements="1"
                            default_values="0" panel_visibility="advanced">
        <DoubleRangeDomain name="range" min="0"/>
        <Documentation>Depth image units in a metre. 0 takes the layout's.</Documentation>
      </DoubleVectorProperty>
      <IntVectorProperty name="InvertPoses" command="set_invert_poses" number_of_elements="1"
                         default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>The poses are world-to-camera.</Documentation>
      </IntVectorProperty>
      <IntVectorProperty name="OpenGLAxes" label="OpenGL Axes" command="set_opengl_axes"
                         number_of_elements="1" default_values="0" panel_visibility="advanced">
        <BooleanDomain name="bool"/>
        <Documentation>The poses' camera has y up and looks along -z.</Documentation>
      </IntVectorProperty>
      <Hints>
        <!-- ParaView reads these as regular expressions. The first takes any folder. The second
             lets the file dialog choose those without a dot; * would list all files. -->
        <ReaderFactory is_directory="1" filename_patterns="^ [^.]{1,}"
                       file_description="Slabvox Scan Folders"/>
        <Representation view="RenderView" port="0" type="SlabvoxMeshRepresentation"/>
        <RepresentationType view="RenderView" port="1" type="Wireframe"/>
        <View type="None" port="1"/>
      </Hints>
    </SourceProxy>
  </ProxyGroup>

  <!-- ParaView's usual display under a name of its own, for which display.py sets defaults. -->
  <ProxyGroup name="representations">
    <PVRepresentationProxy name="SlabvoxMeshRepresentation" class="vtkPVCompositeRepresentation"
                           processes="client|renderserver|dataserver"
                           base_proxygroup="representations"
                           base_proxyname="GeometryRepresentation"/>
  </ProxyGroup>
</ServerManagerConfiguration>
