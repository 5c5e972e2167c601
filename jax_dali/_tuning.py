"""Arguments that only tune DALI's internals. They are accepted, and change nothing."""

PIPELINE_TUNING = frozenset(
    """
    bytes_per_sample concurrency default_cuda_stream_priority device_id enable_checkpointing
    enable_conditionals enable_memory_stats exec_async exec_dynamic exec_pipelined
    experimental_exec_dynamic max_streams prefetch_queue_depth
    py_callback_pickler py_num_workers py_start_method set_affinity stream_policy
    """.split()
)

OPERATOR_TUNING = frozenset(
    """
    affine bytes_per_sample_hint cache_batch_copy cache_debug cache_size cache_threshold cache_type
    device_memory_padding device_memory_padding_jpeg2k dont_use_mmap host_memory_padding
    host_memory_padding_jpeg2k hw_decoder_load hybrid_huffman_threshold image_type initial_fill
    jpeg_fancy_upsampling lazy_init memory_stats minibatch_size name preallocate_height_hint
    preallocate_width_hint prefetch_queue_depth preserve read_ahead seed skip_cached_images
    split_stages temp_buffer_hint tensor_init_bytes use_chunk_allocator
    cuda_stream no_copy use_copy_kernel
    """.split()
)

# Deprecated in DALI, and still common in its users' programs.
OLD_NAMES = {"output_dtype": "dtype", "type": "dtype"}
