-- Healthy: a daemon waits in a safe foreign call for clients; the runtime collects while it is idle.
import Foreign.C
import Work

foreign import ccall safe "usleep" accept :: CUInt -> IO CInt

main :: IO ()
main = do
  label "acceptor"
  forM_ [1 .. 4] $ \n -> accept 500000 >> join (start forkIO (request "client" n (crunch 1200)))
